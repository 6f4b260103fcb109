// The first 128 bits of each power of ten, rounded down, for converting floats.

export const LEAST_POWER = -330;
export const MOST_POWER = 324;
/** The powers from zero to this one fit 128 bits. */
export const MOST_EXACT_POWER = 55;

const TABLE = memory.data(16 * (MOST_POWER - LEAST_POWER + 1), 16);

/** A long number, least significant limb first. */
const LIMB_COUNT = 48;
const LIMBS = memory.data(4 * LIMB_COUNT, 4);

export function upperBits(power: i32): u64 {
  return load<u64>(TABLE + 16 * (power - LEAST_POWER));
}

export function lowerBits(power: i32): u64 {
  return load<u64>(TABLE + 16 * (power - LEAST_POWER), 8);
}

/** The exponent of the power of two at or below a power of ten. */
export function binaryExponentOf(power: i32): i32 {
  return (power * 1_741_647) >> 19;
}

function limb(index: i32): u64 {
  return load<u32>(LIMBS + 4 * index) as u64;
}

function keepFirstBits(power: i32): void {
  let top = LIMB_COUNT - 1;
  while (limb(top) === 0) top--;
  const shift = clz(limb(top)) - 32;
  for (let half = 0; half < 2; half++, top -= 2) {
    const bits = (((limb(top) << 32) | limb(top - 1)) << shift) | (limb(top - 2) >> (32 - shift));
    store<u64>(TABLE + 16 * (power - LEAST_POWER) + 8 * half, bits);
  }
}

function fillTable(): void {
  store<u32>(LIMBS + 4 * 4, 1);
  for (let power = 0; power <= MOST_POWER; power++) {
    keepFirstBits(power);
    for (let index = 0, carry: u64 = 0; index < LIMB_COUNT; index++, carry >>= 32) {
      carry += limb(index) * 10;
      store<u32>(LIMBS + 4 * index, carry as u32);
    }
  }
  memory.fill(LIMBS, 0, 4 * LIMB_COUNT);
  store<u32>(LIMBS + 4 * (LIMB_COUNT - 1), 1);
  for (let power = -1; power >= LEAST_POWER; power--) {
    for (let index = LIMB_COUNT - 1, rest: u64 = 0; index >= 0; index--, rest %= 10) {
      rest = (rest << 32) | limb(index);
      store<u32>(LIMBS + 4 * index, (rest / 10) as u32);
    }
    keepFirstBits(power);
  }
}

fillTable();
