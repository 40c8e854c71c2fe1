/** Help from a descriptor, in which backticks mark names. */
export function Prose({ text = "" }: { text: string | undefined }) {
  return (
    <p>
      {text.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
    </p>
  );
}
