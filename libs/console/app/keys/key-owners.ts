import type { ApiKeyResponseDto } from '../../../../src/modules/api-keys/dto/api-key.dto.js';
import type { QueryState } from '../../shared/use-polling.js';
import { type Names, useNames } from '../names.js';
import { ACCOUNTS_PATH, FLEETS_PATH, WORKSPACES_PATH } from '../paths.js';

const OWNER_TYPES = {
  workspace_id: { noun: 'Workspace', path: WORKSPACES_PATH },
  account_id: { noun: 'Account', path: ACCOUNTS_PATH },
  fleet_id: { noun: 'Fleet', path: FLEETS_PATH },
};
export type OwnerField = keyof typeof OWNER_TYPES;
export const OWNER_FIELDS = Object.keys(OWNER_TYPES) as OwnerField[];

/** A key's owner as one value, such as `workspace_id:ws_123`. */
export function toOwnerValue(key: Pick<ApiKeyResponseDto, OwnerField>): string {
  const field = OWNER_FIELDS.find((name) => key[name] !== null);
  return field ? `${field}:${key[field]}` : 'none:Installation';
}

/** Labels such as "Workspace: Clinic" by owner value, for the owners of the given types. */
export function useOwnerNames(fields: string[] = OWNER_FIELDS): QueryState<Names> {
  const queries = OWNER_FIELDS.map((field) => ({ field, ...useNames(OWNER_TYPES[field].path) }));
  if (queries.some(({ data }) => !data))
    return { error: queries.find(({ error }) => error)?.error };
  const entries = queries
    .filter(({ field }) => fields.includes(field))
    .flatMap(({ field, data = {} }) =>
      Object.entries(data).map(([id, name]) => [
        `${field}:${id}`,
        `${OWNER_TYPES[field].noun}: ${name}`,
      ]),
    );
  return { data: Object.fromEntries(entries) as Names };
}
