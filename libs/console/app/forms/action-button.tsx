import type { ButtonHTMLAttributes, TargetedSubmitEvent, VNode } from 'preact';
import type { ApiError } from '../../shared/request.js';
import { type FailedAttempt, useAction } from '../../shared/use-action.js';
import { type ActionRequest, createAction } from '../api.js';
import { openDialog } from '../ui/dialog.js';
import { hideToast, showToast } from '../ui/toast.js';
import { ActionFooter } from './action-footer.js';
import { describeError } from './error-messages.js';

interface Props<Reply> extends Pick<ButtonHTMLAttributes, 'class' | 'aria-keyshortcuts'> {
  children: string;
  'aria-label'?: string;
  /** A function is called on each press, and returns undefined if there is nothing to send. */
  request: ActionRequest | (() => ActionRequest | undefined);
  /** Dims the button. It stays focusable. */
  isUnavailable?: boolean;
  onSuccess?(reply: Reply): void;
}

function showRejection(error: ApiError): void {
  showToast(`That was not done. ${describeError(error)}`, 'bad');
}

/** Resends the attempt's own request, because the button may stand for another one by now. */
function RetryForm({ attempt, close }: { attempt: FailedAttempt; close(): void }): VNode {
  const action = useAction({
    resumedAttempt: attempt,
    onSettled(failure) {
      if (failure?.error.isOutcomeUnknown) return;
      if (failure) showRejection(failure.error);
      close();
    },
  });
  function handleSubmit(event: TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    action.retry();
  }
  return (
    <form onSubmit={handleSubmit}>
      <ActionFooter
        action={action}
        message={describeError(attempt.error)}
        submitLabel="Try again"
        shouldFocusSubmit
        close={close}
      />
    </form>
  );
}

/** A button that sends `request` with no confirmation. An unknown outcome opens a retry dialog. */
export function ActionButton<Reply = unknown>(props: Props<Reply>): VNode {
  const { request, isUnavailable = false, onSuccess, ...attributes } = props;
  const { run, isBusy } = useAction({
    onSettled(failure) {
      if (failure?.error.isOutcomeUnknown) {
        const title = `${attributes['aria-label'] ?? attributes.children}: no confirmation`;
        openDialog(title, (close) => <RetryForm attempt={failure} close={close} />);
      } else if (failure) showRejection(failure.error);
      return 'handled';
    },
  });
  return (
    <button
      {...attributes}
      aria-disabled={isBusy || isUnavailable}
      aria-busy={isBusy}
      onClick={() => {
        hideToast();
        const resolved = typeof request === 'function' ? request() : request;
        if (resolved) run(createAction(resolved, onSuccess));
      }}
    />
  );
}
