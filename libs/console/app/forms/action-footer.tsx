import type { VNode } from 'preact';
import type { ActionState } from '../../shared/use-action.js';
import { useDialogLock } from '../ui/dialog.js';
import { showToast } from '../ui/toast.js';

interface Props {
  action: ActionState;
  message?: string;
  /** Undefined if the action cannot be submitted again. */
  submitLabel?: string;
  isDestructive?: boolean;
  shouldFocusSubmit?: boolean;
  close(): void;
}

/** A dialog's buttons. It locks the dialog while the action is in flight or its outcome unknown. */
export function ActionFooter(props: Props): VNode {
  const { action, message, submitLabel, isDestructive, shouldFocusSubmit, close } = props;
  const isOutcomeUnknown = action.error?.isOutcomeUnknown ?? false;
  useDialogLock(action.isBusy || isOutcomeUnknown);

  function handleCancel(): void {
    if (action.isBusy) return;
    if (isOutcomeUnknown)
      showToast('It may have taken effect. Check before you repeat it.', 'warn');
    close();
  }

  return (
    <footer>
      {message && (
        <p class={`notice ${isOutcomeUnknown ? 'warn' : 'bad'}`} role="alert">
          {message}
        </p>
      )}
      <button type="button" aria-disabled={action.isBusy} onClick={handleCancel}>
        {isOutcomeUnknown || !submitLabel ? 'Close' : 'Cancel'}
      </button>
      {submitLabel && (
        <button
          type="submit"
          class={isDestructive ? 'primary danger' : 'primary'}
          autofocus={shouldFocusSubmit}
          aria-disabled={action.isBusy}
          aria-busy={action.isBusy}
        >
          {isOutcomeUnknown ? 'Try again' : submitLabel}
        </button>
      )}
    </footer>
  );
}
