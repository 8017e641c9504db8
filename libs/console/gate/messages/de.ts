import type { Messages } from './en.js';

export default {
  language: 'Sprache',
  estimatedWait: 'Geschätzte Wartezeit',
  position: 'Ihr Platz',
  progress: 'Fortschritt',
  opensIn: 'Öffnet in',
  preview: 'Vorschau mit Beispielwerten. Sie sind nicht in der Warteschlange.',
  states: {
    joining: ['Einen Moment', 'Wir suchen einen Platz für Sie.'],
    countdown: [
      'Sie sind früh dran',
      'Zur Öffnung werden die Plätze unter allen Anwesenden ausgelost. Lassen Sie diese Seite geöffnet; Neuladen bringt keinen Vorteil.',
    ],
    waiting: [
      'Sie sind in der Warteschlange',
      'Lassen Sie diese Seite geöffnet. Wir leiten Sie zur Website weiter, sobald Sie an der Reihe sind.',
    ],
    paused: [
      'Der Einlass pausiert',
      'Lassen Sie diese Seite geöffnet, um Ihren Platz zu behalten. Es geht weiter, sobald der Einlass fortgesetzt wird.',
    ],
    admitted: ['Sie sind an der Reihe', 'Wir leiten Sie zur Website weiter.'],
    refused: [
      'Der Andrang ist sehr groß',
      'Sie haben noch keinen Platz. Lassen Sie diese Seite geöffnet, wir versuchen es weiter.',
    ],
    outage: [
      'Verbindung wird wiederhergestellt',
      'Der Warteraum ist gerade nicht erreichbar. Lassen Sie diese Seite geöffnet, wir versuchen es weiter.',
    ],
    cookiesBlocked: [
      'Cookies sind erforderlich',
      'Ein Cookie hält Ihren Platz. Erlauben Sie Cookies für diese Website und laden Sie die Seite neu.',
    ],
  },
} satisfies Messages;
