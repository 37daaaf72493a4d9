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
T.update(look=0., look2=1.5,site=2.5, floor=3)
T.update(msd=1.0, m0=3.0, mc=4.0, mlook=1.0, mq=4, mstop=-1, over=0, tau=2.0, quartic=0)
T.update(blend=0, back=3, mhope=12, eps=.5, waves=20, w0=1.0, g0=1.0, flat=.5, cap=1e9, capp=0, clear=1, se=1, mat=1.5, gmin=2, gr=1, W=1, M=1, G=1, tau=2.5, taun=.2, safe=1, K=8, st=3, tries2=2, patience2=1, first2=3, pr=0, all=1, m0=2.0)
T["del"]=.35
T.update(pb=0.2, stress=0, sq=.003, G=2)
T.update(pb=1.5, blend=1,w0=0)
T.update(pb=3, w0=-1.5, K=16, stress=2, all=0, m0=1, redo=25, nredo=1)
T.update(three=.6, keep=-9, keepn=0)
T.update(keep=2, keepn=1)
T.update(tol=.06, tol2=.2, G1=0, G2=1, gap=1., lag=4,cells=6,both=0)
T.update(A=1.3,cs=1.8,first=2,look2=1.8,tries=1,patience=0,tol=.08,tol2=.5,hope=.5,quick=3,zero=2.5,van=6,msd=2.5,mc=4.8,mlook=1.2,mq=2,mstop=0.5,mhope=5,eps=.7,w0=-2.5,G1=0,G2=0,flat=.4,tau=3,K=14,tries2=2,patience2=1,stress=1,pb=3.5,lag=4,cells=4.5,st=1,gap=1.4)
T["del"]=.45
T.update(pm=1)
T.update(json.loads(os.environ.get("TUNE", "{}")))
