import { Injectable } from '@nestjs/common';
import { parseDto } from '../../common/dto/parse-dto.js';
import { ApiKeysService } from '../../modules/api-keys/api-keys.service.js';
import { FleetRepository } from '../../modules/fleet-config/fleet.repository.js';
import { CreateFleetDto } from '../../modules/fleets/dto/fleet.dto.js';
import { FleetsService } from '../../modules/fleets/fleets.service.js';
import { Config } from '../../infrastructure/config/config.js';
import { InstallationRepository } from '../../infrastructure/database/installation.repository.js';
import { writePrivateFile } from '../embedded/data-dir.js';
import { WorkspacesService } from '../../modules/workspaces/workspaces.service.js';
import { getCredentialsPath, type SeedCredentials } from './credentials-file.js';
import { DatabaseService } from '../../infrastructure/database/database.service.js';

const FIRST_START_KEY = 'first_start';
const SEED_NAME = 'Starter';

/** Creates the seed data of a new installation: a fleet of two seats, a workspace and its keys. */
@Injectable()
export class SeedService {
  constructor(
    private readonly config: Config,
    private readonly database: DatabaseService,
    private readonly installation: InstallationRepository,
    private readonly fleets: FleetsService,
    private readonly fleetRepository: FleetRepository,
    private readonly workspaces: WorkspacesService,
    private readonly keys: ApiKeysService,
  ) {}

  /** Writes FIRST_START_KEY last, so an interrupted first start seeds again. */
  async seedOnFirstStart(isEnabled: boolean): Promise<void> {
    if (await this.installation.has(FIRST_START_KEY)) return;
    if (isEnabled) {
      const text = JSON.stringify(await this.database.write(() => this.createSeedData()), null, 2);
      writePrivateFile(getCredentialsPath(this.config.dataDir), `${text}\n`);
    }
    await this.installation.getOrCreate(FIRST_START_KEY, new Date().toISOString());
  }

  private async createSeedData(): Promise<SeedCredentials> {
    const fleet = await this.fleets.create(parseDto(CreateFleetDto, { name: SEED_NAME }));
    // SQL only, so Redis need not be up yet: the fleet's pending task copies the pod there.
    await this.fleetRepository.savePod(fleet.id, 'pod-1', { seats: 2 });
    const workspace = await this.workspaces.create({ name: SEED_NAME, fleetId: fleet.id });
    const owner = { workspaceId: workspace.id, name: SEED_NAME };
    return {
      admin_key: this.config.adminKey,
      secret_key: (await this.keys.create({ ...owner, kind: 'secret' })).key,
      publishable_key: (await this.keys.create({ ...owner, kind: 'publishable' })).key,
      workspace_id: workspace.id,
      fleet_id: fleet.id,
    };
  }
}
