// A browser that blocks site data throws on any storage access. Pages then work without
// persistence.
type StorageType = 'localStorage' | 'sessionStorage';

export function readStorage(storageType: StorageType, name: string): string | null {
  try {
    return window[storageType].getItem(`anteroom:${name}`);
  } catch {
    return null;
  }
}

export function writeStorage(storageType: StorageType, name: string, value: string | null): void {
  try {
    if (value === null) window[storageType].removeItem(`anteroom:${name}`);
    else window[storageType].setItem(`anteroom:${name}`, value);
  } catch {
    // Storage is blocked.
  }
}
