import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { useAction } from '../../shared/use-action.js';
import { useTitle } from '../../shared/use-title.js';
import { route } from '../route.js';
import { type Session, session, signIn, signOutReason, usePrincipalRefresh } from '../session.js';
import { Time } from '../ui/badges.js';
import { PageOutlet } from '../ui/page-outlet.js';
import { EndpointPage } from '../webhooks/endpoint-page.js';
import { EndpointsPage } from '../webhooks/endpoints-page.js';
import './portal.css';

function PortalShell({ session: { key, me } }: { session: Session }): VNode {
  usePrincipalRefresh(key);
  const [, endpointId = ''] = route.value;
  return (
    <div class="shell portal">
      <header>
        <strong>{me.workspaces[0]?.name}</strong>
        <span class="muted">
          This link works until <Time at={me.expires_at ?? 0} />
        </span>
      </header>
      <PageOutlet pageKey={endpointId}>
        {endpointId ? <EndpointPage id={endpointId} /> : <EndpointsPage />}
      </PageOutlet>
    </div>
  );
}

function PortalNotice({
  title,
  text,
  retry,
}: {
  title: string;
  text: string;
  retry?(): void;
}): VNode {
  useTitle(`${title} · Anteroom`);
  return (
    <main class="sign-in">
      <h1>{title}</h1>
      <p role="alert">{text}</p>
      {retry && <button onClick={retry}>Try again</button>}
    </main>
  );
}

/** One workspace's endpoints and their logs, for the holder of a portal token. */
export function Portal({ token }: { token: string | null }): VNode | null {
  const { run, retry, error } = useAction();
  useEffect(() => {
    if (token) run(() => signIn(token));
  }, []);

  if (session.value) return <PortalShell session={session.value} />;
  if (!token || signOutReason.value || error?.code === 'unauthorized')
    return (
      <PortalNotice
        title="This link does not work"
        text="It has expired, was revoked or is incomplete. Ask for a new one."
      />
    );
  return error ? (
    <PortalNotice title="The portal is unavailable" text={error.message} retry={retry} />
  ) : null;
}
