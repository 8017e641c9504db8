import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import type { WorkspaceStats } from '../../seat-queue/store/seat-scripts.js';
import { toLimitsResponse, WorkspaceLimitsDto } from '../../workspaces/dto/workspace.dto.js';
import type { WorkspaceEntity } from '../../workspaces/workspace.entity.js';

export interface WorkspaceShare {
  workspace: WorkspaceEntity;
  stats: WorkspaceStats;
}

@ApiSchema({ name: 'WorkspaceShare' })
export class WorkspaceShareResponseDto extends WorkspaceLimitsDto implements WorkspaceStats {
  @ApiProperty() workspace_id!: string;
  @ApiProperty() name!: string;
  @ApiProperty({ type: 'integer' }) seated!: number;
  @ApiProperty({ type: 'integer' }) reserved!: number;
  @ApiProperty({ type: 'integer', description: 'Not counting the reserved.' }) waiting!: number;
  @ApiProperty({ type: 'integer' }) oldest_wait_s!: number;
}

export function toShareResponse({ workspace, stats }: WorkspaceShare): WorkspaceShareResponseDto {
  return {
    workspace_id: workspace.id,
    name: workspace.name,
    ...stats,
    ...toLimitsResponse(workspace),
  };
}
