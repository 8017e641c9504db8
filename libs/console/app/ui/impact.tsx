import type { VNode } from 'preact';
import { formatPlural } from '../../shared/format.js';
import { FAST_POLL_MS, useApiQuery } from '../api.js';
import { QueryBoundary } from './states.js';

const NOUNS: Record<string, [singular: string, plural?: string]> = {
  workspaces: ['workspace'],
  tickets: ['ticket'],
  sessions: ['session'],
  keys: ['key'],
  issuers: ['issuer'],
  webhook_endpoints: ['webhook endpoint'],
  walk_in_queues: ['walk-in queue'],
  walk_in_entries: ['place in a walk-in queue', 'places in walk-in queues'],
};

interface Props {
  /** The resource's path. Its `/impact` route supplies the counts. */
  path: string;
  /** Introduces the list, such as "This ends". */
  heading: string;
  /** The counts to show. By default, all. */
  only?: string[];
}

/** Lists what a deletion or a move would end, with live counts. */
export function Impact({ path, heading, only = Object.keys(NOUNS) }: Props): VNode {
  const state = useApiQuery<Record<string, number>>(`${path}/impact`, FAST_POLL_MS);
  if (state.error?.code === 'not_found') return <></>;
  return (
    <QueryBoundary state={state}>
      {(counts) => (
        <div class="impact">
          <strong>{heading}</strong>
          <ul>
            {only
              .filter((name) => name in counts)
              .map((name) => (
                <li key={name} class={counts[name] ? undefined : 'muted'}>
                  {formatPlural(counts[name] ?? 0, ...(NOUNS[name] ?? [name]))}
                </li>
              ))}
          </ul>
        </div>
      )}
    </QueryBoundary>
  );
}
