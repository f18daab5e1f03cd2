/* A table of two functions, in the form that Go 1.20 and later write. */
	.data
table:	.long 0xfffffff1
	.byte 0, 0, 1, 8
	.quad 2, 0, 0
	.quad names - table, index - table, index - table, index - table, index - table
names:	.asciz "main.main"
name:	.asciz "runtime.GC"
index:	.long 0, first - index, 64, second - index, 128
first:	.long 0, 0
second:	.long 64, name - names
