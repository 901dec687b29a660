//go:build !noasm

// The AVX2+FMA forms of the loops in plain.go. A panel of 16 points is four registers, which gives the processor
// four independent chains of work.

#include "go_asm.h"
#include "textflag.h"

#define CONSTANT(name, value) \
	DATA name<>(SB)/8, value; \
	GLOBL name<>(SB), RODATA|NOPTR, $8

CONSTANT(one, $1.0)
CONSTANT(two, $2.0)
CONSTANT(minusThree, $-3.0)
CONSTANT(withoutSign, $0x7fffffffffffffff)
CONSTANT(log2e, $1.4426950408889634)
CONSTANT(ln2High, $0.6931471805599453)
CONSTANT(ln2Low, $2.3190468138462996e-17)

// Adding 1.5 * 2^52 rounds to a whole number, and leaves that in the low bits.
CONSTANT(rounder, $6755399441055744.0)

// 1/n!
DATA taylor<>+0(SB)/8, $1.0
DATA taylor<>+8(SB)/8, $1.0
DATA taylor<>+16(SB)/8, $0.5
DATA taylor<>+24(SB)/8, $0.16666666666666666
DATA taylor<>+32(SB)/8, $0.041666666666666664
DATA taylor<>+40(SB)/8, $0.008333333333333333
DATA taylor<>+48(SB)/8, $0.001388888888888889
DATA taylor<>+56(SB)/8, $0.0001984126984126984
DATA taylor<>+64(SB)/8, $2.48015873015873e-05
DATA taylor<>+72(SB)/8, $2.7557319223985893e-06
DATA taylor<>+80(SB)/8, $2.755731922398589e-07
DATA taylor<>+88(SB)/8, $2.505210838544172e-08
DATA taylor<>+96(SB)/8, $2.08767569878681e-09
GLOBL taylor<>(SB), RODATA|NOPTR, $104

#define EACH(step) \
	step(0, Y0, Y4, Y8);   \
	step(32, Y1, Y5, Y9);  \
	step(64, Y2, Y6, Y10); \
	step(96, Y3, Y7, Y11)

#define STORE(offset, result, a, b) VMOVUPD result, offset(DI)

#define ZERO(offset, sum, a, b) VXORPD sum, sum, sum

#define ADD_SQUARE(offset, sum, difference, b) \
	VSUBPD      offset(DX), Y15, difference; \
	VFMADD231PD difference, difference, sum

// func avx2SquaredDistances(dst, x, panels []float64)
TEXT ·avx2SquaredDistances(SB), NOSPLIT, $0-72
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ x_base+24(FP), SI
	MOVQ x_len+32(FP), BX
	MOVQ panels_base+48(FP), DX

panel:
	EACH(ZERO)
	XORQ AX, AX

coordinate:
	VBROADCASTSD (SI)(AX*8), Y15
	EACH(ADD_SQUARE)
	ADDQ         $128, DX
	INCQ         AX
	CMPQ         AX, BX
	JLT          coordinate

	EACH(STORE)
	ADDQ $128, DI
	SUBQ $16, CX
	JGT  panel
	VZEROUPPER
	RET

#define ONE(offset, product, a, b) VMOVAPD Y12, product

// Y12 is 1, Y13 the mask that drops a sign, Y14 is 2 and Y11 is -3, so all four chains share Y8.
#define MULTIPLY_CUBIC(offset, product, u, b) \
	VSUBPD      offset(DX), Y15, u; \
	VANDPD      Y13, u, u;          \
	VMINPD      Y12, u, u;          \
	VMULPD      u, u, Y8;           \
	VFMADD213PD Y11, Y14, u;        \
	VFMADD213PD Y12, Y8, u;         \
	VMULPD      u, product, product

// func avx2Cubic(dst, x, panels []float64)
TEXT ·avx2Cubic(SB), NOSPLIT, $0-72
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         x_base+24(FP), SI
	MOVQ         x_len+32(FP), BX
	MOVQ         panels_base+48(FP), DX
	VBROADCASTSD minusThree<>(SB), Y11
	VBROADCASTSD one<>(SB), Y12
	VBROADCASTSD withoutSign<>(SB), Y13
	VBROADCASTSD two<>(SB), Y14

panel:
	EACH(ONE)
	XORQ AX, AX

coordinate:
	VBROADCASTSD (SI)(AX*8), Y15
	EACH(MULTIPLY_CUBIC)
	ADDQ         $128, DX
	INCQ         AX
	CMPQ         AX, BX
	JLT          coordinate

	EACH(STORE)
	ADDQ $128, DI
	SUBQ $16, CX
	JGT  panel
	VZEROUPPER
	RET

// exp(-q) = 2^-k exp(r), where k is q/ln 2 rounded and r = k ln 2 - q. As |r| < 0.35, thirteen terms of the Taylor
// series give exp(r) to the last bit or two.
#define REDUCE(offset, scratch, r, k) \
	VMOVUPD     offset(DI), r;    \
	VMOVAPD     Y13, k;           \
	VFMADD231PD Y12, r, k;        \
	VSUBPD      Y13, k, scratch;  \
	VFMSUB231PD Y14, scratch, r;  \
	VFMADD231PD Y15, scratch, r

#define FIRST_TERM(offset, sum, r, k) VBROADCASTSD taylor<>+96(SB), sum
#define HORNER(offset, sum, r, k) VFMADD213PD Y15, r, sum

#define TERM(n) \
	VBROADCASTSD taylor<>+(8*n)(SB), Y15; \
	EACH(HORNER)

#define HALVE(offset, sum, r, k) \
	VPSLLQ $52, k, k; \
	VPSUBQ k, sum, sum

// Leaves exp(-q) in Y0 to Y3, for the 16 q at DI. Past the cutoff it leaves rubbish, for CUT to clear.
#define EXPONENTIAL \
	VBROADCASTSD log2e<>(SB), Y12;   \
	VBROADCASTSD rounder<>(SB), Y13; \
	VBROADCASTSD ln2High<>(SB), Y14; \
	VBROADCASTSD ln2Low<>(SB), Y15;  \
	EACH(REDUCE);                    \
	EACH(FIRST_TERM);                \
	TERM(11); TERM(10); TERM(9); TERM(8); TERM(7); TERM(6); \
	TERM(5); TERM(4); TERM(3); TERM(2); TERM(1); TERM(0);   \
	EACH(HALVE)

// Puts the cutoff in AX, as the bits of a float64.
#define LOAD_CUTOFF \
	MOVQ       $const_cutoff, AX; \
	VCVTSI2SDQ AX, X0, X0;        \
	VMOVQ      X0, AX

#define KEEP_IF_BELOW(offset, result, mask, b) \
	VCMPPD $0x1e, offset(DI), Y15, mask; \
	VANDPD mask, result, result

#define CUT \
	VMOVQ        AX, X15;  \
	VBROADCASTSD X15, Y15; \
	EACH(KEEP_IF_BELOW)

// func avx2Gaussian(values []float64)
TEXT ·avx2Gaussian(SB), NOSPLIT, $0-24
	MOVQ values_base+0(FP), DI
	MOVQ values_len+8(FP), CX
	LOAD_CUTOFF

panel:
	EXPONENTIAL
	CUT
	EACH(STORE)
	ADDQ $128, DI
	SUBQ $16, CX
	JGT  panel
	VZEROUPPER
	RET

#define ROOT(offset, q, a, b) VSQRTPD offset(DI), q

// Y12 is 1, and Y13 the coefficient of q squared.
#define MULTIPLY_POLYNOMIAL(offset, result, q, polynomial) \
	VMOVUPD     offset(DI), q;      \
	VMOVAPD     Y13, polynomial;    \
	VFMADD213PD Y12, q, polynomial; \
	VFMADD213PD Y12, q, polynomial; \
	VMULPD      polynomial, result, result

// func avx2Matern(values []float64, square float64)
TEXT ·avx2Matern(SB), NOSPLIT, $0-32
	MOVQ values_base+0(FP), DI
	MOVQ values_len+8(FP), CX
	LOAD_CUTOFF

panel:
	EACH(ROOT)
	EACH(STORE)
	EXPONENTIAL
	VBROADCASTSD one<>(SB), Y12
	VBROADCASTSD square+24(FP), Y13
	EACH(MULTIPLY_POLYNOMIAL)
	CUT
	EACH(STORE)
	ADDQ         $128, DI
	SUBQ         $16, CX
	JGT          panel
	VZEROUPPER
	RET

// Multiplies four values of one row of b into the three rows of a, which are in Y12 to Y14.
#define ADD_COLUMN(b, sum0, sum1, sum2) \
	VMOVUPD     (b)(AX*8), Y15; \
	VFMADD231PD Y12, Y15, sum0; \
	VFMADD231PD Y13, Y15, sum1; \
	VFMADD231PD Y14, Y15, sum2

// Adds up each of four registers, and stores the totals as one row of the tile.
#define STORE_TOTALS(offset, a, b, c, d) \
	VHADDPD    b, a, a;        \
	VHADDPD    d, c, c;        \
	VPERM2F128 $0x21, c, a, b; \
	VBLENDPD   $0x0c, c, a, a; \
	VADDPD     b, a, a;        \
	VMOVUPD    a, offset(DI)

#define ZERO_ALL(offset, a, b, c) \
	VXORPD a, a, a; \
	VXORPD b, b, b; \
	VXORPD c, c, c

// func avx2Dots(t *Tile, a0, a1, a2, b0, b1, b2, b3 *float64, k int)
TEXT ·avx2Dots(SB), NOSPLIT, $0-72
	MOVQ t+0(FP), DI
	MOVQ a0+8(FP), SI
	MOVQ a1+16(FP), BX
	MOVQ a2+24(FP), DX
	MOVQ b0+32(FP), R8
	MOVQ b1+40(FP), R9
	MOVQ b2+48(FP), R10
	MOVQ b3+56(FP), R11
	MOVQ k+64(FP), CX
	EACH(ZERO_ALL)
	XORQ AX, AX

four:
	VMOVUPD (SI)(AX*8), Y12
	VMOVUPD (BX)(AX*8), Y13
	VMOVUPD (DX)(AX*8), Y14
	ADD_COLUMN(R8, Y0, Y4, Y8)
	ADD_COLUMN(R9, Y1, Y5, Y9)
	ADD_COLUMN(R10, Y2, Y6, Y10)
	ADD_COLUMN(R11, Y3, Y7, Y11)
	ADDQ    $4, AX
	CMPQ    AX, CX
	JLT     four

	STORE_TOTALS(0, Y0, Y1, Y2, Y3)
	STORE_TOTALS(32, Y4, Y5, Y6, Y7)
	STORE_TOTALS(64, Y8, Y9, Y10, Y11)
	VZEROUPPER
	RET

// func avx2DotsOfOne(t *Tile, a, b0, b1, b2, b3 *float64, k int)
TEXT ·avx2DotsOfOne(SB), NOSPLIT, $0-56
	MOVQ t+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b0+16(FP), R8
	MOVQ b1+24(FP), R9
	MOVQ b2+32(FP), R10
	MOVQ b3+40(FP), R11
	MOVQ k+48(FP), CX
	EACH(ZERO)
	XORQ AX, AX

four:
	VMOVUPD     (SI)(AX*8), Y12
	VFMADD231PD (R8)(AX*8), Y12, Y0
	VFMADD231PD (R9)(AX*8), Y12, Y1
	VFMADD231PD (R10)(AX*8), Y12, Y2
	VFMADD231PD (R11)(AX*8), Y12, Y3
	ADDQ        $4, AX
	CMPQ        AX, CX
	JLT         four

	STORE_TOTALS(0, Y0, Y1, Y2, Y3)
	VZEROUPPER
	RET
