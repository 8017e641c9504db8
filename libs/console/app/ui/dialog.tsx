import { signal } from '@preact/signals';
import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

interface Dialog {
  id: number;
  title: string;
  content: (close: () => void) => ComponentChildren;
}

const activeDialog = signal<Dialog | undefined>();
/** The number of mounted `useDialogLock` hooks that hold the lock. */
const lockCount = signal(0);
let lastDialogId = 0;

addEventListener('beforeunload', (event) => {
  if (lockCount.peek() > 0) event.preventDefault();
});

/** Opens a modal dialog, replacing any open one. */
export function openDialog(title: string, content: Dialog['content']): void {
  activeDialog.value = { id: ++lastDialogId, title, content };
}

export function closeDialog(): void {
  activeDialog.value = undefined;
}

/** Closes the open dialog, unless it is locked. */
export function dismissDialog(): void {
  if (lockCount.peek() === 0) closeDialog();
}

/** While `isLocked`, Escape and navigation leave the dialog open, and a reload asks first. */
export function useDialogLock(isLocked: boolean): void {
  useLayoutEffect(() => {
    if (!isLocked) return undefined;
    lockCount.value++;
    return () => void lockCount.value--;
  }, [isLocked]);
}

function Modal({ id, title, content }: Dialog): VNode {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    return () => {
      // Closing the dialog before it is unmounted restores focus to the element that opened it.
      dialog?.close();
      const focused = document.activeElement;
      if (focused === document.body || dialog?.contains(focused))
        document.querySelector('main')?.focus({ preventScroll: true });
    };
  }, []);

  function close(): void {
    if (activeDialog.peek()?.id === id) closeDialog();
  }

  // A browser without `closedby` closes the dialog on Escape, so a locked one is reopened.
  function handleClose(): void {
    if (lockCount.peek() > 0 && activeDialog.peek()?.id === id) element.current?.showModal();
    else close();
  }

  return (
    <dialog
      class="card"
      ref={element}
      aria-labelledby="dialog-title"
      closedby={lockCount.value > 0 ? 'none' : 'closerequest'}
      onClose={handleClose}
    >
      <h2 id="dialog-title">{title}</h2>
      {content(close)}
    </dialog>
  );
}

export function DialogOutlet(): VNode | undefined {
  return activeDialog.value && <Modal key={activeDialog.value.id} {...activeDialog.value} />;
}
