import os, json

T = dict(
    A=1.0,
    s=2.0,
    ridge=30.0,
    barrier=0.2,
    cb=1.8,
    cs=1.5,
    site=3.0,
    anch=1.5,
    first=1.5,
    tries=2,
    patience=1,
    tol=0.03,
    shapes="log0 atan0 even2",
    extra="log0 atan0 even1 odd1 even2 odd2",
    zero=2.0,
    jump=4.5,
    van=7.0,
    hope=0.45,
    vp=1,
    quartic=2.0,
    its=25,
    quick=4,
    pole=1.0,
)
T.update(json.loads(os.environ.get("TUNE", "{}")))
