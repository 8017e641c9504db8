import { expect, test } from '@jest/globals';
import { Controller, Get } from '@nestjs/common';
import { TestApp } from '../support/test-app.js';
import { AuthModule } from '../../src/modules/auth/auth.module.js';

@Controller('forgotten')
class ForgottenController {
  @Get()
  read() {
    return 'secrets';
  }
}

test('a route that declares no access rule fails startup', async () => {
  Reflect.getMetadata('controllers', AuthModule).push(ForgottenController);
  const testApp = new TestApp();
  await expect(testApp.start()).rejects.toThrow('ForgottenController.read');
  await testApp.remove();
});
