import type { LucideIcon } from "lucide-react";

interface Props {
  icon: LucideIcon;
  label: string;
  onClick: () => void;
  shortcut?: string;
  pressed?: boolean;
  disabled?: boolean;
  className?: string;
}

export function IconButton({ icon: Icon, label, onClick, shortcut, ...rest }: Props) {
  return (
    <button
      className={`icon ${rest.className ?? ""}`}
      aria-label={label}
      aria-pressed={rest.pressed}
      disabled={rest.disabled}
      title={shortcut ? `${label} (${shortcut})` : label}
      onClick={(event) => {
        event.stopPropagation();
        onClick();
      }}
    >
      <Icon size={14} />
    </button>
  );
}
