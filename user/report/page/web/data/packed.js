// The page's data, and the parts of it that packed.c has compressed.

export const data = JSON.parse(document.getElementById("data").textContent);

export function unpackBytes(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);

  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return pako.inflate(bytes) ?? new Uint8Array(0);
}

export const unpack = (base64) => JSON.parse(new TextDecoder().decode(unpackBytes(base64)));

const names = unpack(data.names);

// A name is given by its number in names.c, or in full.
export const nameOf = (name) => (typeof name === "number" ? names[name] : name);
