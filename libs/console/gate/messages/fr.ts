import type { Messages } from './en.js';

export default {
  language: 'Langue',
  estimatedWait: 'Attente estimée',
  position: 'Votre place dans la file',
  progress: 'Progression',
  opensIn: 'Ouverture dans',
  preview: 'Aperçu avec des valeurs d’exemple. Vous n’êtes pas dans la file.',
  states: {
    joining: ['Un instant', 'Nous vous cherchons une place.'],
    countdown: [
      'Vous êtes en avance',
      'À l’ouverture, les places sont tirées au sort entre toutes les personnes présentes. Gardez cette page ouverte ; la recharger n’apporte rien.',
    ],
    waiting: [
      'Vous êtes dans la file',
      'Gardez cette page ouverte. Nous vous dirigerons vers le site quand ce sera votre tour.',
    ],
    paused: [
      'La file est en pause',
      'Gardez cette page ouverte pour conserver votre place. La file avancera à la reprise des entrées.',
    ],
    admitted: ['C’est votre tour', 'Nous vous dirigeons vers le site.'],
    refused: [
      'L’affluence est très forte',
      'Vous n’avez pas encore de place. Gardez cette page ouverte, nous continuons d’essayer.',
    ],
    outage: [
      'Reconnexion en cours',
      'La salle d’attente est injoignable pour le moment. Gardez cette page ouverte, nous continuons d’essayer.',
    ],
    cookiesBlocked: [
      'Les cookies sont nécessaires',
      'Un cookie conserve votre place. Autorisez les cookies pour ce site, puis rechargez la page.',
    ],
  },
} satisfies Messages;
