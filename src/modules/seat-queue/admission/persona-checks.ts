import { ApiError } from '../../../common/errors/api-error.js';
import type { WorkspaceEntity } from '../../workspaces/workspace.entity.js';

export function assertPersonaAllowed(
  { personas }: WorkspaceEntity,
  persona: string | undefined,
): void {
  if (persona === undefined || !personas || personas.includes(persona)) return;
  const spelling = findOtherSpelling(persona, personas);
  const hint = spelling === undefined ? '' : ` It lists ${JSON.stringify(spelling)}.`;
  const message = `persona ${JSON.stringify(persona)} is not in this workspace's personas.${hint}`;
  throw new ApiError('persona_not_found', message);
}

/**
 * Returns the pods' spelling of a `persona` that none of them lists, if they have one. Two spellings
 * that are both in the workspace's `personas` are different personas.
 */
export function findListedSpelling(
  { personas }: WorkspaceEntity,
  persona: string,
  listedPersonas: string[],
): string | undefined {
  return findOtherSpelling(
    persona,
    listedPersonas.filter((listed) => !personas?.includes(listed)),
  );
}

/** Finds a name that differs from `persona` only in case, Unicode form or outer whitespace. */
function findOtherSpelling(persona: string, names: string[]): string | undefined {
  const normalize = (name: string): string => name.normalize('NFKC').trim().toLowerCase();
  const normalizedPersona = normalize(persona);
  return names.find((name) => normalize(name) === normalizedPersona);
}
