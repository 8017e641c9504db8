import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import { IsDateTime, RequiredField } from '../../../../common/decorators/validation.decorators.js';
import { WorkspaceScopedDto } from '../../../../common/dto/workspace-scoped.dto.js';

@ApiSchema({ name: 'RecoveryBody' })
export class RecoverDeliveriesDto extends WorkspaceScopedDto {
  @RequiredField(
    'Deliveries of events at or after this time are resent if they failed or await a retry.',
  )
  @IsDateTime()
  since!: string;
}

@ApiSchema({ name: 'Recovery' })
export class RecoveryResponseDto {
  @ApiProperty({
    type: 'integer',
    description: 'The number of deliveries queued. Stale ones end as `superseded`, unsent.',
  })
  count!: number;
}
