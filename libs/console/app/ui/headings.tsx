import type { ComponentChildren, VNode } from 'preact';
import { useTitle } from '../../shared/use-title.js';

export interface PageHeadingProps {
  title: string;
  /** A link to the parent page. */
  back?: [label: string, path: string];
  badge?: ComponentChildren;
  note?: ComponentChildren;
  /** The page's action buttons. */
  children?: ComponentChildren;
}

export function PageHeading({ title, back, badge, note, children }: PageHeadingProps): VNode {
  useTitle(`${title} · Anteroom`);
  return (
    <header class="page-heading">
      <div>
        {back && <a href={`#/${back[1]}`}>← {back[0]}</a>}
        <div class="row">
          <h1>{title}</h1>
          {badge}
        </div>
        {note && <p class="muted">{note}</p>}
      </div>
      <div class="row">{children}</div>
    </header>
  );
}

interface PanelProps {
  title: string;
  toolbar?: ComponentChildren;
  children: ComponentChildren;
}

export function Panel({ title, toolbar, children }: PanelProps): VNode {
  return (
    <section class="card panel">
      <header>
        <h2>{title}</h2>
        <div class="row">{toolbar}</div>
      </header>
      {children}
    </section>
  );
}
