// The version tags of libstdc++, and the GCC releases that they stand for.

export const LIBSTDCXX_SERIES = { glibcxx: 'GLIBCXX', cxxabi: 'CXXABI' };

/** From the "ABI Policy and Guidelines" chapter of the libstdc++ manual. */
const FIRST_GCC = new Map([
  ['GLIBCXX_3.4.18', '4.8'],
  ['GLIBCXX_3.4.19', '4.8.3'],
  ['GLIBCXX_3.4.20', '4.9'],
  ['GLIBCXX_3.4.21', '5'],
  ['GLIBCXX_3.4.22', '6'],
  ['GLIBCXX_3.4.23', '7'],
  ['GLIBCXX_3.4.24', '7.2'],
  ['GLIBCXX_3.4.25', '8'],
  ['GLIBCXX_3.4.26', '9'],
  ['GLIBCXX_3.4.27', '9.2'],
  ['GLIBCXX_3.4.28', '9.3'],
  ['GLIBCXX_3.4.29', '11'],
  ['GLIBCXX_3.4.30', '12'],
  ['GLIBCXX_3.4.31', '13'],
  ['GLIBCXX_3.4.32', '13.2'],
  ['GLIBCXX_3.4.33', '14'],
  ['GLIBCXX_3.4.34', '15'],
  ['CXXABI_1.3.7', '4.8'],
  ['CXXABI_1.3.8', '4.9'],
  ['CXXABI_1.3.9', '5'],
  ['CXXABI_1.3.10', '6'],
  ['CXXABI_1.3.11', '7'],
  ['CXXABI_1.3.12', '9'],
  ['CXXABI_1.3.13', '11'],
  ['CXXABI_1.3.14', '13'],
  ['CXXABI_1.3.15', '14'],
]);

/** On POWER, the symbols that depend on the format of `long double` have tags of their own. */
const TAG = /^(?<series>GLIBCXX|CXXABI)_(?:LDBL_|IEEE128_)?(?<number>\d[\d.]*)$/;

/** `GLIBCXX` and `3.4.30` for GLIBCXX_3.4.30. Null if it is no tag of libstdc++. */
export function libstdcxxTag(tag: string): { series: string; number: string } | null {
  const { series, number } = TAG.exec(tag)?.groups ?? {};
  return series && number ? { series, number } : null;
}

/** The first GCC release whose libstdc++ has this tag. */
export const firstGccWith = (tag: string) => FIRST_GCC.get(tag);
