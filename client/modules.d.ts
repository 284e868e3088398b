// dsh lends these to the bundle at run time.
declare module 'react'
declare module 'react-dom'

declare module '*.css' {
  const text: string
  export default text
}
