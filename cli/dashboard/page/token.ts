/** Storage, unlike a cookie, belongs to one port. It lets a reload and a new tab work with no token in the address. */
const KEY = "token";

async function isAccepted(token: string): Promise<boolean> {
  const response = await fetch("/api/about", { headers: { Authorization: `Bearer ${token}` } }).catch(() => undefined);
  return response?.ok === true;
}

/** All tabs share the stored token, so that of an old address must not replace it. */
export async function takeToken(): Promise<void> {
  const given = new URLSearchParams(location.search).get(KEY);
  if (given === null) return;
  history.replaceState(null, "", `/${location.hash}`);
  if (!storedToken() || (await isAccepted(given))) localStorage.setItem(KEY, given);
}

export function storedToken(): string {
  return localStorage.getItem(KEY) ?? "";
}
