import { useState } from 'preact/hooks';
import { readStorage, writeStorage } from '../../../shared/storage.js';

/** A desk's own setting. A tab keeps its value, and a new tab starts from the browser's last one. */
export function useStoredText(name: string): [value: string, set: (value: string) => void] {
  const [value, setValue] = useState(
    () => readStorage('sessionStorage', name) ?? readStorage('localStorage', name) ?? '',
  );
  function saveValue(next: string): void {
    setValue(next);
    writeStorage('sessionStorage', name, next);
    writeStorage('localStorage', name, next);
  }
  return [value, saveValue];
}
