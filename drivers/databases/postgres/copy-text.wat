;; The loop of copy-text.ts. It always stores all 16 bytes of a vector; any excess is overwritten later.
(module
  (import "kernel" "memory" (memory 0))

  ;; Copies the cells of whole rows to $text without their escapes, and gives their offsets, until the rows end at
  ;; $limit or the offsets at $cellsLimit. Returns the addresses that it got to in the rows, the text and the offsets.
  (func (export "scanRows")
    (param $from i32) (param $limit i32) (param $unescaped i32) (param $text i32) (param $cells i32)
    (param $cellsLimit i32)
    (result i32 i32 i32)
    (local $out i32) (local $start i32) (local $vector v128) (local $plain i32) (local $letter i32)
    (local.set $out (local.get $text))
    (loop $cell
      ;; The CRs that replace a message's header.
      (if (i32.eq (i32.load8_u (local.get $from)) (i32.const 0x0d))
        (then (local.set $from (i32.add (local.get $from) (i32.const 5)))))
      (local.set $start (i32.sub (local.get $out) (local.get $text)))

      (loop $run
        (v128.store (local.get $out) (local.tee $vector (v128.load (local.get $from))))
        (local.set $plain (i32.ctz (i32.or (i32.const 0x10000) (i8x16.bitmask (v128.or
          (i8x16.eq (local.get $vector) (i8x16.splat (i32.const 0x5c)))
          (v128.or
            (i8x16.eq (local.get $vector) (i8x16.splat (i32.const 0x09)))
            (i8x16.eq (local.get $vector) (i8x16.splat (i32.const 0x0a)))))))))
        (local.set $from (i32.add (local.get $from) (local.get $plain)))
        (local.set $out (i32.add (local.get $out) (local.get $plain)))
        (br_if $run (i32.eq (local.get $plain) (i32.const 16)))

        (if (i32.eq (i32.load8_u (local.get $from)) (i32.const 0x5c))
          (then
            (local.set $letter (i32.load8_u offset=1 (local.get $from)))
            (local.set $from (i32.add (local.get $from) (i32.const 2)))
            ;; \N is NULL, and always a whole cell.
            (if (i32.eq (local.get $letter) (i32.const 0x4e))
              (then (local.set $start (i32.const -1)))
              (else
                (i32.store8 (local.get $out) (i32.load8_u (i32.add (local.get $unescaped) (local.get $letter))))
                (local.set $out (i32.add (local.get $out) (i32.const 1)))
                (br $run))))))

      (i32.store (local.get $cells) (local.get $start))
      (i32.store offset=4 (local.get $cells) (i32.sub (local.get $out) (local.get $text)))
      (br_if $cell (i32.and
        (i32.lt_u (local.tee $from (i32.add (local.get $from) (i32.const 1))) (local.get $limit))
        (i32.lt_u (local.tee $cells (i32.add (local.get $cells) (i32.const 8))) (local.get $cellsLimit)))))
    (local.get $from) (local.get $out) (local.get $cells)))
