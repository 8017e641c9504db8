import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { BASE_URL } from '../shared/request.js';
import { toNames } from './names.js';
import { navigateTo, route } from './route.js';
import { SECTIONS, CURRENT_KEY_SECTION } from './sections.js';
import {
  hasScope,
  selectWorkspace,
  type Session,
  signOut,
  usePrincipalRefresh,
} from './session.js';
import { Brand } from './ui/brand.js';
import { PageOutlet } from './ui/page-outlet.js';

export function Shell({ session: { key, me, workspaceId } }: { session: Session }): VNode {
  usePrincipalRefresh(key);
  const sections = SECTIONS.filter(({ scopes }) => scopes?.some(hasScope) ?? true);
  const routedSection = sections.find(({ path }) => path === route.value[0]);
  const section = routedSection ?? sections[0] ?? CURRENT_KEY_SECTION;
  const routeParams = routedSection ? route.value.slice(1) : [];
  const pageKey = [workspaceId, section.path, routeParams[0]].join();

  const [isMenuOpen, setMenuOpen] = useState(false);

  function switchWorkspace(id: string): void {
    navigateTo(section.path);
    selectWorkspace(id);
  }

  return (
    <div class="shell">
      <nav aria-label="Console">
        <Brand />
        {me.workspaces.length > 1 ? (
          <select
            aria-label="Workspace"
            value={workspaceId}
            onChange={(event) => switchWorkspace(event.currentTarget.value)}
          >
            {Object.entries(toNames(me.workspaces)).map(([id, name]) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </select>
        ) : (
          <p class="muted">{me.workspaces[0]?.name ?? (me.kind === 'operator' && 'Operator')}</p>
        )}
        <button
          class="menu-toggle"
          aria-expanded={isMenuOpen}
          onClick={() => setMenuOpen(!isMenuOpen)}
        >
          Menu
        </button>
        <div class="links" onClick={() => setMenuOpen(false)}>
          {sections.map(({ path, label }) => (
            <a key={path} href={`#/${path}`} aria-current={path === section.path && 'page'}>
              {label}
            </a>
          ))}
          <a class="last" href={`${BASE_URL}docs`} target="_blank">
            API reference
          </a>
          <button onClick={() => signOut()}>Sign out</button>
        </div>
      </nav>
      <PageOutlet pageKey={pageKey}>{section.renderPage(...routeParams)}</PageOutlet>
    </div>
  );
}
