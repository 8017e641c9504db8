import { Injectable, type OnModuleInit } from '@nestjs/common';
import { InstallationRepository } from '../database/installation.repository.js';
import { StartupError } from '../../common/errors/startup-error.js';
import { CryptoService } from './crypto.service.js';

/** Fails start-up if `MASTER_KEY` is not the key that encrypted the stored secrets. */
@Injectable()
export class MasterKeyVerifier implements OnModuleInit {
  constructor(
    private readonly installation: InstallationRepository,
    private readonly cryptoService: CryptoService,
  ) {}

  async onModuleInit(): Promise<void> {
    const fingerprint = this.cryptoService.deriveKey('fingerprint').toString('hex');
    if ((await this.installation.getOrCreate('master_key', fingerprint)) !== fingerprint) {
      throw new StartupError('MASTER_KEY is not the one that this database was written with.');
    }
  }
}
