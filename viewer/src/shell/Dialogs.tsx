import { X } from "lucide-react";
import { dismiss, set, useStore } from "../session/store";
import { IconButton } from "./IconButton";
import { Status } from "./Status";

export function Notices() {
  const notices = useStore((state) => state.notices);
  return (
    <div className="notices">
      <Status />
      {notices.map((notice) => (
        <div key={notice.text} className={`notice ${notice.level}`} role="alert">
          <span>{notice.text}</span>
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(notice)} />
        </div>
      ))}
    </div>
  );
}

export function showModal(dialog: HTMLDialogElement | null): void {
  dialog?.showModal();
}

export function Confirm() {
  const confirmation = useStore((state) => state.confirmation);
  if (!confirmation) return null;
  const close = () => set({ confirmation: undefined });
  const proceed = () => {
    close();
    confirmation.proceed();
  };
  return (
    <dialog ref={showModal} onClose={close}>
      <h2>{confirmation.title}</h2>
      <pre>{confirmation.detail}</pre>
      <footer>
        <button onClick={close}>Cancel</button>
        <button className="primary" onClick={proceed}>
          {confirmation.action}
        </button>
      </footer>
    </dialog>
  );
}
