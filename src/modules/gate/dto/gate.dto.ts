import { ApiProperty, ApiPropertyOptional, ApiSchema } from '@nestjs/swagger';
import type { GateSettings } from '../../workspaces/workspace.entity.js';

/** The data that is embedded in the waiting page. */
export interface WaitingPageData extends Omit<GateSettings, 'session_idle_s'> {
  workspace_id: string;
  return_to: string;
}

@ApiSchema({ name: 'GateStatus' })
export class GateStatusDto {
  @ApiProperty({ enum: ['waiting', 'paused', 'admitted'] })
  state!: 'waiting' | 'paused' | 'admitted';

  @ApiPropertyOptional({ type: 'integer', nullable: true, description: 'Absent when admitted.' })
  position?: number | null;

  @ApiPropertyOptional({ type: 'integer', nullable: true, description: 'Absent when admitted.' })
  eta_seconds?: number | null;

  @ApiPropertyOptional({ type: 'integer', description: 'Absent when admitted.' })
  retry_after?: number;

  @ApiPropertyOptional({ format: 'date-time', description: 'Only before the fleet opens.' })
  opens_at?: string;

  @ApiProperty({ format: 'date-time' }) server_time!: string;
}
