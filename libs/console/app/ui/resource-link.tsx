import type { VNode } from 'preact';
import type { QueryState } from '../../shared/use-polling.js';
import type { Names } from '../names.js';

interface Props {
  /** The route of the resource's list, such as `fleets`. */
  section: string;
  id: string;
  names: QueryState<Names>;
}

/** A link to another resource's page. It shows the id until the name has loaded. */
export function ResourceLink({ section, id, names }: Props): VNode {
  return <a href={`#/${section}/${id}`}>{names.data?.[id] ?? id}</a>;
}
