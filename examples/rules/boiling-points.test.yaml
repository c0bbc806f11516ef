a solvent is kept from the temperatures above its boiling point:
  given:
    dcm: {exclusion_group: solvent, param_config: {solvent: DCM}}
    water: {exclusion_group: solvent, param_config: {solvent: water}}
    unlisted: {exclusion_group: solvent, param_config: {solvent: DMSO}}
    warm: {exclusion_group: heat, param_config: {celsius: 39.5}}
    hot: {exclusion_group: heat, param_config: {celsius: 100}}
  holds:
    - boils(DCM, 39.6)
    - incompatible(dcm, hot, boils_off)
  lacks:
    - incompatible(_, warm, _)
    - incompatible(water, _, _)
    - incompatible(unlisted, _, _)
