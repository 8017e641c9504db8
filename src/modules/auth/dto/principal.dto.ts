import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import type { WorkspaceEntity } from '../../workspaces/workspace.entity.js';
import { type Principal, PRINCIPAL_KINDS } from '../principal.js';
import { type Scope, SCOPES } from '../../../common/scopes.js';

@ApiSchema({ name: 'WorkspaceName' })
class WorkspaceNameDto {
  @ApiProperty() id!: string;
  @ApiProperty() name!: string;
}

@ApiSchema({ name: 'Caller' })
export class PrincipalResponseDto {
  @ApiProperty({ description: "A key's id, or a label for a token." }) id!: string;
  @ApiProperty({ enum: PRINCIPAL_KINDS }) kind!: Principal['kind'];
  @ApiProperty({ enum: SCOPES, isArray: true }) scopes!: Scope[];
  @ApiProperty({ type: [WorkspaceNameDto], description: 'The workspaces that it can access.' })
  workspaces!: WorkspaceNameDto[];
  @ApiProperty({ type: String, nullable: true, description: "A fleet key's fleet." })
  fleet_id!: string | null;
  @ApiProperty({ type: String, nullable: true }) subject!: string | null;
  @ApiProperty({ type: String, format: 'date-time', nullable: true }) expires_at!: string | null;
}

export function toPrincipalResponse(
  principal: Principal,
  workspaces: WorkspaceEntity[],
): PrincipalResponseDto {
  return {
    id: principal.id,
    kind: principal.kind,
    scopes: [...principal.scopes],
    workspaces: workspaces.map(({ id, name }) => ({ id, name })),
    fleet_id: principal.fleetId ?? null,
    subject: principal.subject ?? null,
    expires_at:
      principal.expiresMs === undefined ? null : new Date(principal.expiresMs).toISOString(),
  };
}
