import type { ComponentChildren, VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { openDialog, useDialogLock } from './dialog.js';

interface SecretOptions {
  title: string;
  secret: string;
  /** Whose secret it is, and how to use it. */
  description?: ComponentChildren;
}

/** Shows a secret that the server returns only once. It stays until copied or knowingly dropped. */
export function showSecretDialog(options: SecretOptions): void {
  openDialog(options.title, (close) => <SecretView {...options} close={close} />);
}

function SecretView(props: SecretOptions & { close(): void }): VNode {
  const { title, secret, description, close } = props;
  const code = useRef<HTMLElement>(null);
  const [copyState, setCopyState] = useState<'Copy' | 'Copied' | 'Press Ctrl+C'>('Copy');
  const [isWarned, setWarned] = useState(false);
  const isCopied = copyState === 'Copied';
  useDialogLock(!isCopied);

  async function copySecret(): Promise<void> {
    try {
      await navigator.clipboard.writeText(secret);
      setCopyState('Copied');
    } catch {
      // `navigator.clipboard` is undefined on a page served over plain HTTP.
      if (code.current) getSelection()?.selectAllChildren(code.current);
      setCopyState('Press Ctrl+C');
    }
  }

  function handleCopy(): void {
    if (getSelection()?.toString().includes(secret)) setCopyState('Copied');
  }

  return (
    <div class="stack" onCopy={handleCopy}>
      <p class="notice warn">Copy it now. It is shown only this once.</p>
      <div class="copyable" role="group" aria-label={title}>
        <code ref={code}>{secret}</code>
        <button aria-live="polite" onClick={() => void copySecret()}>
          {copyState}
        </button>
      </div>
      {description && <div class="stack muted">{description}</div>}
      <footer>
        {isWarned && !isCopied && (
          <>
            <p class="notice bad" role="alert">
              You have not copied it, and it cannot be shown again.
            </p>
            <button class="danger" onClick={close}>
              Close without copying
            </button>
          </>
        )}
        <button class="primary" onClick={() => (isCopied ? close() : setWarned(true))}>
          Done
        </button>
      </footer>
    </div>
  );
}
