import type { TargetedSubmitEvent, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { useAction } from '../shared/use-action.js';
import { useTitle } from '../shared/use-title.js';
import { signOutReason, getSavedKey, signIn } from './session.js';
import { Brand } from './ui/brand.js';
import { ErrorMessage } from './ui/states.js';

/** `autofocus` applies once per page load, and this form is mounted again after each sign-out. */
function focusInput(input: HTMLInputElement | null): void {
  input?.focus();
}

export function SignIn(): VNode | null {
  const { run, isBusy, error } = useAction();
  const [savedKey] = useState(getSavedKey);
  const [key, setKey] = useState(savedKey ?? '');
  const [isResuming, setResuming] = useState(savedKey !== null);
  useTitle('Sign in · Anteroom');
  useEffect(() => {
    if (savedKey) run(() => signIn(savedKey).finally(() => setResuming(false)));
  }, []);

  function handleSubmit(event: TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    run(() => signIn(key));
  }

  const isUnauthorized = error?.code === 'unauthorized';
  return isResuming ? null : (
    <main class="sign-in">
      <Brand />
      <form class="card" onSubmit={handleSubmit}>
        <h1>Sign in</h1>
        <label class="field">
          Key
          <input
            type="password"
            autocomplete="off"
            required
            ref={focusInput}
            value={key}
            onInput={(event) => setKey(event.currentTarget.value)}
          />
        </label>
        <ErrorMessage>
          {isUnauthorized
            ? 'This key is unknown, revoked or expired.'
            : (error?.message ?? signOutReason.value)}
        </ErrorMessage>
        <button class="primary" aria-disabled={isBusy}>
          Sign in
        </button>
      </form>
      <p class="muted">
        The operator’s key opens fleets and workspaces, a secret key opens webhooks and walk-in
        queues, and a staff key opens the desk. A first start writes its keys to{' '}
        <code>.anteroom/credentials.json</code>.
      </p>
    </main>
  );
}
