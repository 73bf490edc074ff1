import which from 'which';

/** Chromium from `E2E_CHROMIUM_BIN`, else from PATH. */
export const chromiumPath =
  process.env.E2E_CHROMIUM_BIN ||
  ['chromium', 'chromium-browser', 'google-chrome']
    .map((name) => which.sync(name, { nothrow: true }))
    .find(Boolean);

export const launchOptions = { executablePath: chromiumPath, args: ['--disable-gpu', '--disable-quic'] };
