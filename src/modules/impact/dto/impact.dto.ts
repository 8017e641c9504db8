import { ApiProperty, ApiSchema } from '@nestjs/swagger';

const COUNT = { type: 'integer' } as const;

/** What a deletion would end. A workspace's move to another fleet ends only its `tickets`. */
@ApiSchema({ name: 'Impact' })
export class ImpactResponseDto {
  @ApiProperty({ ...COUNT, description: 'For a fleet, those that prevent its deletion.' })
  workspaces!: number;

  @ApiProperty(COUNT) keys!: number;
  @ApiProperty(COUNT) issuers!: number;
  @ApiProperty(COUNT) webhook_endpoints!: number;
  @ApiProperty(COUNT) walk_in_queues!: number;
  @ApiProperty({ ...COUNT, description: 'Queued entries only.' }) walk_in_entries!: number;
  @ApiProperty({ ...COUNT, description: 'Waiting or reserved.' }) tickets!: number;
  @ApiProperty(COUNT) sessions!: number;
}
