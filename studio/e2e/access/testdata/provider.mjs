// Runs npm's oidc-provider on loopback, with its own sign-in pages, until stdin closes. It prints its issuer.
// Arguments: the package's folder, and a JSON file that is read anew for every request:
//   { redirectURI, secret, people: { SUBJECT: CLAIMS }, forged: CLAIMS }
// The forged claims are written over those of each ID token, which is then signed again.
import { generateKeyPairSync, sign } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { pathToFileURL } from "node:url";

const [folder, file] = process.argv.slice(2);
const { default: Provider } = await import(pathToFileURL(`${folder}/lib/index.js`));
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const setup = () => JSON.parse(readFileSync(file, "utf8"));

function forge(token, claims) {
  const [header, payload] = token.split(".");
  const changed = { ...JSON.parse(Buffer.from(payload, "base64url")), ...claims };
  const signed = `${header}.${Buffer.from(JSON.stringify(changed)).toString("base64url")}`;
  return `${signed}.${sign("sha256", Buffer.from(signed), privateKey).toString("base64url")}`;
}

function open(issuer) {
  const provider = new Provider(issuer, {
    clients: [{ client_id: "flash", client_secret: setup().secret, redirect_uris: [setup().redirectURI] }],
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: ["for tests"] },
    claims: { profile: ["preferred_username", "office"], email: ["email", "email_verified"], groups: ["groups"] },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...setup().people[sub] }) }),
  });
  provider.use(async (ctx, next) => {
    await next();
    const { forged } = setup();
    if (forged && ctx.body?.id_token) ctx.body.id_token = forge(ctx.body.id_token, forged);
  });
  return provider.callback();
}

// The client's redirect URI is known only once Flash listens, and Flash needs the issuer before that.
let serve;
const issuer = () => `http://localhost:${server.address().port}`;
const server = createServer((request, response) => (serve ??= open(issuer()))(request, response));
server.listen(0, "127.0.0.1", () => console.log(issuer()));
process.stdin.on("end", () => process.exit()).resume();
