// dsh lends these to the bundle at run time.
declare module 'react'
declare module '@deepseek-ai/dsh-client-ui-primitives'

declare module '*.css' {
  const text: string
  export default text
}
