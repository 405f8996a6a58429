/** The files that the user has picked or dropped, with those inside folders. */

/** Folders that hold no work of the user's, and often more files than all the rest. */
export const SKIPPED_FOLDER = /\/(?:\.[^/]*|node_modules)\//;

/** `name` is the path from the folder that was chosen, that folder included. */
export interface Chosen {
  name: string;
  file: File;
}

type Handle = FileSystemFileHandle | FileSystemDirectoryHandle;
type Item = DataTransferItem & { getAsFileSystemHandle?: () => Promise<Handle | null> };

export function pickedFiles(files: Iterable<File>): Chosen[] {
  return [...files].map((file) => ({ name: file.webkitRelativePath || file.name, file }));
}

/** Call it during the drop event: afterwards the browser hides the files. */
export async function droppedFiles(transfer: DataTransfer): Promise<Chosen[]> {
  const items: Item[] = [...transfer.items];
  if (!items.some((item) => item.webkitGetAsEntry()?.isDirectory)) {
    return pickedFiles(transfer.files);
  }
  // Chromium cannot read entries in a page from file://, and other browsers have no handles.
  const found = items.map(async (item) => {
    const entry = item.webkitGetAsEntry();
    const handle = await item.getAsFileSystemHandle?.();
    return handle ? underHandle(handle, handle.name) : entry ? underEntry(entry) : [];
  });
  return (await Promise.all(found)).flat();
}

/** Stands for a folder that was not read, so that the user can be told. */
function skipped(folder: string): Chosen {
  return { name: `${folder}/`, file: new File([], "") };
}

async function underHandle(handle: Handle, name: string): Promise<Chosen[]> {
  if (handle.kind === "file") return [{ name, file: await handle.getFile() }];
  if (SKIPPED_FOLDER.test(`${name}/`)) return [skipped(name)];
  const children = await Array.fromAsync(handle.values());
  const found = children.map((child) => underHandle(child, `${name}/${child.name}`));
  return (await Promise.all(found)).flat();
}

async function underEntry(entry: FileSystemEntry): Promise<Chosen[]> {
  const name = entry.fullPath.slice(1);
  if (entry.isFile) {
    const source = entry as FileSystemFileEntry;
    return [{ name, file: await new Promise<File>(source.file.bind(source)) }];
  }
  if (SKIPPED_FOLDER.test(`${name}/`)) return [skipped(name)];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Chosen[][] = [];
  for (;;) {
    // Each call gives only the next hundred or so.
    const batch = await new Promise<FileSystemEntry[]>(reader.readEntries.bind(reader));
    if (!batch.length) return found.flat();
    found.push(...(await Promise.all(batch.map(underEntry))));
  }
}
