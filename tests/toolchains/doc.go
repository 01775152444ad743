// Package toolchains holds the programs of the other end-to-end tests against each supported clang,
// and against other processors. Its tests take long, so they have the build tag soak.
package toolchains
