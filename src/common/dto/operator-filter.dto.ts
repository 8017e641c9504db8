import { IsId, OptionalQueryParameter } from '../decorators/validation.decorators.js';

/** Narrows an operator's list to one workspace. */
export class WorkspaceFilterDto {
  @OptionalQueryParameter()
  @IsId()
  workspace_id?: string;
}

/** Narrows an operator's list to one workspace, one fleet, or both. */
export class OperatorFilterDto extends WorkspaceFilterDto {
  @OptionalQueryParameter()
  @IsId()
  fleet_id?: string;
}

export interface OwnerFilter {
  workspaceId?: string;
  fleetId?: string;
}

/** Ids are stored in lower case, and accepted in any. */
export function toOwnerFilter(query: OperatorFilterDto): OwnerFilter {
  return { workspaceId: query.workspace_id?.toLowerCase(), fleetId: query.fleet_id?.toLowerCase() };
}
