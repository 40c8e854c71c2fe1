import { File, Folder, FolderOpen, FolderUp } from "lucide-react";
import { useEffect, useState } from "react";
import { ask } from "../session/connection";
import { reason, useStore } from "../session/store";
import { showModal } from "../shell/Dialogs";
import { IconButton } from "../shell/IconButton";

interface Props {
  label: string;
  onPick: (path: string) => void;
}

interface Listing {
  folders?: string[];
  files?: string[];
  error?: string;
}

function compare(a: string, b: string): number {
  return a.localeCompare(b, "en", { numeric: true });
}

/** Undefined until the server has answered. */
function useListing(folder: string): Listing | undefined {
  const [found, setFound] = useState<Listing & { folder: string }>();
  useEffect(() => {
    ask({ type: "list", folder: `${folder}/` }).then(
      (listing) => setFound({ ...listing, folder }),
      (error: unknown) => setFound({ error: reason(error), folder }),
    );
  }, [folder]);
  return found?.folder === folder ? found : undefined;
}

function Browser({ label, onPick, onClose }: Props & { onClose: () => void }) {
  const roots = useStore((state) => state.folders);
  const [home = ""] = roots;
  const [folder, setFolder] = useState(home);
  const { folders = [], files = [], error } = useListing(folder) ?? {};
  const pick = (path: string) => {
    onClose();
    onPick(path.startsWith(`${home}/`) ? path.slice(home.length + 1) : path);
  };
  return (
    <dialog ref={showModal} className="browser" aria-label={`Choose ${label}`} onClose={onClose}>
      <nav>
        {[...new Set(roots)].map((root) => (
          <button key={root} title={root} onClick={() => setFolder(root)}>
            {root.split("/").at(-1) || "/"}
          </button>
        ))}
      </nav>
      <h2>{folder || "/"}</h2>
      <div className="entries">
        {!roots.includes(folder) && (
          <button onClick={() => setFolder(folder.slice(0, folder.lastIndexOf("/")))}>
            <FolderUp size={14} /> ..
          </button>
        )}
        {folders.toSorted(compare).map((name) => (
          <button key={name} onClick={() => setFolder(`${folder}/${name}`)}>
            <Folder size={14} /> {name}
          </button>
        ))}
        {files.toSorted(compare).map((name) => (
          <button key={name} onClick={() => pick(`${folder}/${name}`)}>
            <File size={14} /> {name}
          </button>
        ))}
        {error && <p className="problem">{error}</p>}
      </div>
      <footer>
        <small>
          For other folders, serve with <code>--browse DIR</code>.
        </small>
        <button onClick={onClose}>Cancel</button>
      </footer>
    </dialog>
  );
}

/** Chooses a file from the folders that the server may read. */
export function BrowseButton(props: Props) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <IconButton
        icon={FolderOpen}
        label={`Browse for ${props.label}`}
        onClick={() => setOpen(true)}
      />
      {open && <Browser {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
