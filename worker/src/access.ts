// Who may call: the Host, Origin and bearer token checks, and CORS for the allowed origins.
import { createHash, timingSafeEqual } from "node:crypto";
import {
  localhostAllowedHostnames,
  validateHostHeader,
  validateOriginHeader,
} from "@modelcontextprotocol/server";
import { Refusal } from "./refusal.ts";

export interface Settings {
  /** A secret. When it is set, /mcp needs it as a bearer token. */
  OXML_MCP_TOKEN?: string | null;
  /** Origins such as https://app.example.com, separated by commas or spaces. */
  OXML_MCP_ALLOWED_ORIGINS?: string | null;
  /** Set by the local configuration. On Cloudflare, only the worker's own names lead to it. */
  OXML_MCP_LOCAL?: string;
}

export function checkHost(request: Request, settings: Settings): void {
  const host = request.headers.get("host");
  if (settings.OXML_MCP_LOCAL && !validateHostHeader(host, localhostAllowedHostnames()).ok) {
    throw new Refusal(421, "This server answers only to a loopback Host, such as 127.0.0.1.");
  }
}

/** The headers that let the page which sent `request` read the response. */
export function checkOrigin(request: Request, settings: Settings): Record<string, string> {
  const origin = request.headers.get("origin");
  if (origin === null) return {};
  const listed = (settings.OXML_MCP_ALLOWED_ORIGINS ?? "").split(/[\s,]+/);
  const isListed = origin !== "null" && listed.some((entry) => normalizedOrigin(entry) === origin);
  const isLocal =
    settings.OXML_MCP_LOCAL && validateOriginHeader(origin, localhostAllowedHostnames()).ok;
  if (!isListed && !isLocal) {
    throw new Refusal(403, "This Origin is not in OXML_MCP_ALLOWED_ORIGINS.");
  }
  return {
    "access-control-allow-origin": origin,
    "access-control-expose-headers": "www-authenticate",
    vary: "origin",
  };
}

/** As a browser sends it: in lower case, with no path and no default port. */
function normalizedOrigin(entry: string): string | undefined {
  const url = URL.parse(entry);
  return url?.host ? `${url.protocol}//${url.host}` : undefined;
}

export function answerPreflight(request: Request): Response {
  const headers = {
    "access-control-allow-methods": "POST",
    "access-control-allow-headers": request.headers.get("access-control-request-headers") ?? "",
    "access-control-max-age": "7200",
  };
  return new Response(null, { status: 204, headers });
}

export function checkToken(request: Request, settings: Settings): void {
  const token = settings.OXML_MCP_TOKEN?.trim();
  // A deployed worker whose secret is blank by mistake stays shut.
  if (token === undefined || (token === "" && settings.OXML_MCP_LOCAL)) return;
  const [, given = ""] = /^bearer +(.*)$/i.exec(request.headers.get("authorization") ?? "") ?? [];
  // Digests are of one length, so the time taken says nothing of the token's length either.
  if (!given || !timingSafeEqual(digest(given), digest(token))) {
    throw new Refusal(401, "Send the server's token as `Authorization: Bearer TOKEN`.", {
      headers: { "www-authenticate": "Bearer" },
    });
  }
}

function digest(text: string): Uint8Array {
  return createHash("sha256").update(text).digest();
}
