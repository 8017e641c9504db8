import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { closeDialog, DialogOutlet, dismissDialog } from './dialog.js';
import { ToastOutlet } from './toast.js';

/** The current page, with its dialogs and toasts. Another `pageKey` remounts and focuses it. */
export function PageOutlet({
  pageKey,
  children,
}: {
  pageKey: string;
  children: ComponentChildren;
}): VNode {
  const main = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
    return dismissDialog;
  }, [pageKey]);
  useLayoutEffect(() => closeDialog, []);
  return (
    <>
      <main key={pageKey} ref={main} tabIndex={-1}>
        {children}
      </main>
      <DialogOutlet />
      <ToastOutlet />
    </>
  );
}
