import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import {
  IsIntegerInRange,
  OptionalField,
} from '../../../../common/decorators/validation.decorators.js';
import { WorkspaceScopedDto } from '../../../../common/dto/workspace-scoped.dto.js';

@ApiSchema({ name: 'PortalSessionBody' })
export class CreatePortalSessionDto extends WorkspaceScopedDto {
  @OptionalField('The lifetime of the token, in seconds.')
  @IsIntegerInRange(1, 7 * 86_400)
  ttl_s = 3600;
}

@ApiSchema({ name: 'PortalSession' })
export class PortalSessionResponseDto {
  @ApiProperty() token!: string;
  @ApiProperty({ description: 'Opens the portal. The token is its fragment.' }) url!: string;
  @ApiProperty({ format: 'date-time' }) expires_at!: string;
}
