import { ApiProperty, ApiPropertyOptional, ApiSchema } from '@nestjs/swagger';

@ApiSchema({ name: 'TicketStatus' })
export class TicketStatusResponseDto {
  @ApiProperty({ enum: ['waiting', 'claimable', 'expired'] })
  state!: 'waiting' | 'claimable' | 'expired';

  @ApiPropertyOptional({ type: 'integer', description: 'Starts at 1. Absent when expired.' })
  position?: number;

  @ApiPropertyOptional({ type: 'integer', nullable: true, description: 'Absent when expired.' })
  eta_seconds?: number | null;

  @ApiPropertyOptional({ type: 'integer', description: 'Epoch seconds; only when claimable.' })
  claim_deadline?: number;

  @ApiPropertyOptional({ format: 'date-time', description: 'Only until the fleet opens.' })
  opens_at?: string;

  @ApiProperty({ type: 'integer' }) retry_after!: number;
  @ApiPropertyOptional({ description: 'Present only while its session is active.' }) claimed?: true;
}
