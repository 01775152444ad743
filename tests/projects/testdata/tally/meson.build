project('tally', 'c', 'cpp')

squares = shared_library('squares', 'squares.c')
tally = static_library('tally', 'tally.c')
executable('prog', 'main.cpp', link_with: [squares, tally])
