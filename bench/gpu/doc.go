// Package gpu holds the sources of make gpu-bundle, a folder that checks and times the cuda target on a
// machine with a GPU and no clang or Go. The script build writes the folder, and run is its entry point.
//
// Each of the programs is plain C. Linked with a file from cuda, it times that file's kernels instead.
package gpu
