import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import {
  IsOneOf,
  OptionalQueryParameter,
} from '../../../../common/decorators/validation.decorators.js';
import { WorkspaceQueryDto } from '../../../../common/dto/workspace-query.dto.js';
import { END_DEFERRALS, type EndDeferral, type Session } from '../../store/seat-scripts.js';
import { SeatUserDto } from '../../tickets/seat-user.js';

export class EndSessionQueryDto extends WorkspaceQueryDto {
  @ApiProperty({
    description:
      'End it in 4 seconds, unless a heartbeat arrives first. `if_shared` defers only for a session with several clients.',
    required: false,
  })
  @OptionalQueryParameter()
  @IsOneOf(END_DEFERRALS)
  defer?: EndDeferral;
}

export class HeartbeatQueryDto extends WorkspaceQueryDto {
  @ApiProperty({
    description: 'Answer 200 with a new token, if the session was extended since this one.',
    required: false,
  })
  @OptionalQueryParameter()
  @IsOneOf(['true', 'false'])
  renew_token?: string;
}

@ApiSchema({ name: 'SessionExpiry' })
export class SessionExpiryDto {
  @ApiProperty() session_id!: string;
  @ApiProperty({ description: 'A JWT that is valid until `expires_at`.' }) session_token!: string;
  @ApiProperty({ type: 'integer', description: 'Epoch seconds.' }) expires_at!: number;
}

@ApiSchema({ name: 'Session' })
export class SessionResponseDto extends SeatUserDto {
  @ApiProperty() session_id!: string;
  @ApiProperty() workspace_id!: string;
  @ApiProperty() pod_host!: string;
  @ApiProperty({ type: String, nullable: true }) persona!: string | null;
  @ApiProperty({ format: 'date-time' }) started_at!: string;
  @ApiProperty({ type: 'integer', description: 'Epoch seconds, as in the mint response.' })
  expires_at!: number;
}

/** Returns the fields other than those of `SeatUserDto`. */
export function toSessionResponse(session: Session): SessionResponseDto {
  return {
    session_id: session.id,
    workspace_id: session.workspace,
    pod_host: session.host,
    persona: session.persona ?? null,
    started_at: new Date(session.startedMs).toISOString(),
    expires_at: session.expiresS,
  };
}
