import type { VNode } from 'preact';
import { useAction } from '../../shared/use-action.js';
import { fetchApi } from '../api.js';
import { showToast } from './toast.js';

const OBJECT_URL_TTL_MS = 60_000;

async function downloadCsv(path: string, fileName: string): Promise<void> {
  const text = await fetchApi<string>(path, { parse: (body) => body });
  // `Response.text()` strips the BOM, without which Excel does not read the file as UTF-8.
  const href = URL.createObjectURL(new Blob(['\uFEFF', text], { type: 'text/csv' }));
  Object.assign(document.createElement('a'), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), OBJECT_URL_TTL_MS);
}

interface Props {
  path: string;
  fileName: string;
  label?: string;
}

/** Saves a CSV route's reply. A link would not carry the key. */
export function DownloadCsvButton({ path, fileName, label = 'Download CSV' }: Props): VNode {
  const { run, isBusy } = useAction({
    onSettled(failure) {
      if (failure) showToast(`Nothing was downloaded. ${failure.error.message}`, 'bad');
    },
  });
  return (
    <button
      aria-disabled={isBusy}
      aria-busy={isBusy}
      onClick={() => run(() => downloadCsv(path, fileName))}
    >
      {label}
    </button>
  );
}
