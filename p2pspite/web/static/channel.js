// The page's end of Noise_NNpsk0_25519_ChaChaPoly_SHA256. `channel.py` is the other, and says why.

import { chacha20poly1305, hkdf, sha256, x25519 } from "./noble.js";

const PATTERN = "Noise_NNpsk0_25519_ChaChaPoly_SHA256";
const PROLOGUE = "p2pspite page 1";
const BLOCK = 256;
const NOTHING = new Uint8Array();

/** @param {string} text */
const bytesOf = (text) => new TextEncoder().encode(text);
/** @param {Uint8Array} first @param {Uint8Array} second */
const joined = (first, second) => Uint8Array.from([...first, ...second]);

/** One direction's key. Each call gives the cipher for the next message. @param {Uint8Array} key */
function ciphers(key) {
  let count = 0n;
  return (/** @type {Uint8Array} */ about = NOTHING) => {
    const nonce = new Uint8Array(12);
    new DataView(nonce.buffer).setBigUint64(4, count++, true);
    return chacha20poly1305(key, nonce, about);
  };
}

/**
 * Gives the first message, and what makes a channel of the answer. All throw on a false message.
 * @param {string} secret
 */
export function handshake(secret) {
  /** @type {Uint8Array} */
  let chain = sha256(bytesOf(PATTERN));
  let hash = chain;
  const mixHash = (/** @type {Uint8Array} */ data) => {
    hash = sha256(joined(hash, data));
  };
  const mixKey = (/** @type {Uint8Array} */ material) => {
    const derived = hkdf(sha256, material, chain, NOTHING, 64);
    chain = derived.slice(0, 32);
    return derived.slice(32);
  };
  const own = x25519.keygen();
  mixHash(bytesOf(PROLOGUE));
  mixHash(mixKey(sha256(bytesOf(secret))));
  mixHash(own.publicKey);
  const tag = ciphers(mixKey(own.publicKey))(hash).encrypt(NOTHING);
  mixHash(tag);

  const finish = (/** @type {Uint8Array} */ answer) => {
    const theirs = answer.slice(0, 32);
    mixHash(theirs);
    mixKey(theirs);
    ciphers(mixKey(x25519.getSharedSecret(own.secretKey, theirs)))(hash).decrypt(answer.slice(32));
    const inward = mixKey(NOTHING);
    return channel(ciphers(chain), ciphers(inward));
  };
  return { first: joined(own.publicKey, tag), finish };
}

/** @param {ReturnType<typeof ciphers>} outward @param {ReturnType<typeof ciphers>} inward */
function channel(outward, inward) {
  const decoder = new TextDecoder();
  let text = "";
  return {
    /** @param {object} message */
    seal(message) {
      const plain = bytesOf(JSON.stringify(message));
      const padded = new Uint8Array(BLOCK * Math.ceil(plain.length / BLOCK)).fill(10);
      padded.set(plain);
      return new Uint8Array(outward().encrypt(padded));
    },
    /** Gives nothing until a message's last block. @param {Uint8Array} block */
    open(block) {
      text += decoder.decode(inward().decrypt(block), { stream: true });
      if (!text.endsWith("\n")) return undefined;
      const whole = text.trimEnd();
      text = "";
      return JSON.parse(whole);
    },
  };
}
