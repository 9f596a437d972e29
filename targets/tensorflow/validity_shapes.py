"""Whether TensorFlow's shape inference refuses the call in call.py. That it takes a call proves little. See
triage/validity.h."""

import runpy

import tensorflow as tf

try:
    with tf.Graph().as_default():
        runpy.run_path("call.py", {"print": lambda *_: None})
except ValueError as error:
    reason, is_inference, _ = str(error).partition(" for '{{node")
    if is_inference:
        print("invalid: TensorFlow's shape inference refuses this input:", " ".join(reason.split()))
