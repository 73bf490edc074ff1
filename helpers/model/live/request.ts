import http from 'node:http';
import https from 'node:https';
import { httpProxy, httpsProxy } from '../../libraries/lazy.js';
import { proxyFor } from '../../settings/proxy.js';
import { readRunSettings } from '../../settings/settings.js';
import { messageOf } from '../../text/json.js';

/** Sends one request to an upstream, through the runner's proxy where it has one. */
export function requestUpstream(
  url: URL,
  options: Pick<http.RequestOptions, 'method' | 'headers' | 'signal'>,
  body?: Buffer,
): Promise<http.IncomingMessage> {
  return new Promise((resolve, reject) => {
    const isSecure = url.protocol === 'https:';
    const proxy = proxyFor(url, readRunSettings().runnerEnv);
    const tunnel = { signal: options.signal };
    const agent =
      proxy &&
      (isSecure ? new httpsProxy.HttpsProxyAgent(proxy, tunnel) : new httpProxy.HttpProxyAgent(proxy));
    const request = (isSecure ? https : http).request(url, { ...options, agent }, resolve);
    request.on('error', (error) =>
      reject(proxy ? new Error(`${messageOf(error)}, through the proxy ${proxy.origin}`) : error),
    );
    // The agent would hand the proxy's refusal on as if it were the vendor's answer.
    request.on('proxyConnect', ({ statusCode }: { statusCode: number }) => {
      if (statusCode === 200) return;
      request.once('response', (response) => response.resume());
      reject(new Error(`the proxy ${proxy?.origin} refused the connection with status ${statusCode}`));
    });
    request.end(body);
  });
}
