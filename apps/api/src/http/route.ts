import {
  Failure,
  Id,
  isWatchedRoute,
  type Page,
  type PathParameter,
  ROUTES,
  type RouteName,
  type RoutePart,
  type RouteSpec,
  type Routes,
  splitRoute,
  storable,
  TAG_HEADER,
} from '@farhand/protocol';
import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import { authenticate, authenticateBrowser, type Browser } from '../identity/sign-in/authenticate.ts';
import { requestedIn } from '../identity/sign-in/requested.ts';
import { changedTopic } from '../platform/org-changes.ts';
import { parseInput } from '../platform/parse-input.ts';
import type { MemberContext, Services } from '../session/context.ts';
import { tagOf } from './answer-tag.ts';

export type HttpContext = Context<{ Bindings: HttpBindings }>;

export interface RouteInput<Name extends RouteName> {
  query: RoutePart<Name, 'query'>;
  body: RoutePart<Name, 'body'>;
  /** The UUID in this path parameter. Anything else there names nothing, so it is not found. */
  id(name?: PathParameter<Name>): string;
  http: HttpContext;
}

export interface Route {
  name: RouteName;
  serve(services: Services, http: HttpContext): Promise<Response>;
  /** The same for a member who is known already. Only a route for members has it. */
  serveMember?(ctx: MemberContext, http: HttpContext): Promise<Response>;
}

/** A route's path as Hono writes it. */
export function patternOf(name: RouteName): string {
  return splitRoute(name).path.replace(/{(\w+)}/g, ':$1');
}

/** A route with no `result` may return nothing, and then answers `{}`. */
type Handler<Ctx, Name extends RouteName> = (
  ctx: Ctx,
  input: RouteInput<Name>,
) => Promise<RoutePart<Name, 'result', unknown> | Response>;

type RouteWith<Auth> = { [Name in RouteName]: Routes[Name] extends { auth: Auth } ? Name : never }[RouteName];
export type MemberRoute = Exclude<RouteName, RouteWith<string>>;

/** A route for signed-in members, which every route is unless its spec says otherwise. */
export function route<Name extends MemberRoute>(name: Name, handle: NoInfer<Handler<MemberContext, Name>>): Route {
  const spec: RouteSpec = ROUTES[name];
  const isWrite = splitRoute(name).method !== 'GET';
  const serveMember = async (ctx: MemberContext, http: HttpContext): Promise<Response> => {
    if (ctx.token?.readOnly && isWrite && !spec.allowsReadOnly)
      throw new Failure('forbidden', 'This token is read-only. Use one that is not.');
    if (spec.role && ctx.role !== 'owner' && ctx.role !== spec.role)
      throw new Failure('forbidden', `Only an ${spec.role} of the org may do that. Ask one.`);
    const response = await respond(name, handle, ctx, http);
    // Members, tokens and invitations are written outside an org's transactions, which tell of their own writes.
    if (isWrite) ctx.bus.wake(changedTopic(ctx.orgId));
    return response;
  };
  const serve: Route['serve'] = async (services, http) => {
    const { headers } = http.req.raw;
    const member = await authenticate(services, headers, requestedIn(headers, http.req.query()), spec.takesGrants);
    const kind = spec.stream || spec.status === 101 ? 'streams' : 'requests';
    return services.connections.hold(member, kind, http.env, () => serveMember({ ...services, ...member }, http));
  };
  return { name, serve, serveMember };
}

/** A route for a signed-in browser, whose user may be in no org. */
export function browserRoute<Name extends RouteWith<'browser'>>(
  name: Name,
  handle: NoInfer<Handler<Services & { browser: Browser }, Name>>,
): Route {
  const serve: Route['serve'] = async (services, http) => {
    const { headers } = http.req.raw;
    const browser = await authenticateBrowser(services, headers, requestedIn(headers, http.req.query()));
    return respond(name, handle, { ...services, browser }, http);
  };
  return { name, serve };
}

/** A route that anyone may call. It checks whatever credential it takes. */
export function openRoute<Name extends RouteWith<'none'>>(name: Name, handle: NoInfer<Handler<Services, Name>>): Route {
  return { name, serve: (services, http) => respond(name, handle, services, http) };
}

async function respond<Ctx, Name extends RouteName>(
  name: Name,
  handle: Handler<Ctx, Name>,
  ctx: Ctx,
  http: HttpContext,
): Promise<Response> {
  const spec: RouteSpec = ROUTES[name];
  const given = Object.entries(http.req.query()).filter(([, value]) => value !== '');
  const result = await handle(ctx, {
    query: (spec.query && parseInput(spec.query, Object.fromEntries(given))) as RoutePart<Name, 'query'>,
    body: (spec.body && parseInput(spec.body, await readJson(http))) as RoutePart<Name, 'body'>,
    id(parameter?: string) {
      const id = Id.safeParse(http.req.param(parameter ?? 'id')).data;
      if (!id) throw new Failure('not_found', `Nothing has that ${parameter ?? 'id'}: it is not a UUID.`);
      return id;
    },
    http,
  });
  if (result instanceof Response) return result;
  if (isWatchedRoute(name)) http.header(TAG_HEADER, tagOf(result));
  return http.json((result ?? {}) as object, spec.status === 201 ? 201 : 200);
}

/** Its strings are made storable here, so that no query is failed by one. */
async function readJson(http: HttpContext): Promise<unknown> {
  const text = (await http.req.text()).trim() || '{}';
  try {
    return JSON.parse(text, (_, value) => (typeof value === 'string' ? storable(value) : value));
  } catch (cause) {
    throw new Failure('invalid_request', 'The body is not valid JSON.', { cause });
  }
}

/** A list that is always short enough to be its own last page. */
export function onePage<Item>(items: Item[]): Page<Item> {
  return { items, next: null };
}
