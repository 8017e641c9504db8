const messages = {
  language: 'Language',
  estimatedWait: 'Estimated wait',
  position: 'Your place in line',
  progress: 'Progress',
  opensIn: 'Opens in',
  preview: 'Preview with sample values. You are not in line.',
  /** Each state's headline and advice. */
  states: {
    joining: ['One moment', 'We are finding you a place.'],
    countdown: [
      'You’re early',
      'Everyone here at the opening gets a random place in line. Keep this page open; reloading gains nothing.',
    ],
    waiting: [
      'You’re in line',
      'Keep this page open. We will take you to the site when it is your turn.',
    ],
    paused: [
      'The line is paused',
      'Keep this page open to keep your place. The line will move again when entry resumes.',
    ],
    admitted: ['It’s your turn', 'We are taking you to the site.'],
    refused: [
      'The line is very busy',
      'You do not have a place yet. Keep this page open and we will keep trying.',
    ],
    outage: [
      'Reconnecting',
      'We cannot reach the waiting room right now. Keep this page open and we will keep trying.',
    ],
    cookiesBlocked: [
      'Cookies are needed',
      'A cookie holds your place. Allow cookies for this site, then reload the page.',
    ],
  },
};

export type Messages = typeof messages;
export default messages;
